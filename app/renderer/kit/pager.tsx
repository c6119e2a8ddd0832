import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { numberText, t } from '../texts/texts.ts';
import { IconButton } from './button.tsx';

export function Pager({
  page,
  pages,
  onChange,
}: {
  page: number;
  pages: number;
  onChange: (page: number) => void;
}): ReactNode {
  if (pages <= 1) return null;
  return (
    <div className="pager">
      <IconButton
        icon={ChevronLeft}
        label={t('previousPage')}
        isDisabled={page <= 1}
        onPress={() => onChange(page - 1)}
      />
      <span role="status">{t('pageOf', { page: numberText(page), pages: numberText(pages) })}</span>
      <IconButton
        icon={ChevronRight}
        label={t('nextPage')}
        isDisabled={page >= pages}
        onPress={() => onChange(page + 1)}
      />
    </div>
  );
}
