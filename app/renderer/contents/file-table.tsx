import { ArrowDown, ArrowUp, Link2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Cell, Column, Row, Table, TableBody, TableHeader, type Selection } from 'react-aria-components';
import type { Input } from '../../shared/contract.ts';
import type { StoredFile } from '../../shared/entities.ts';
import type { Destination } from '../../shared/upload.ts';
import { IconButton } from '../kit/button.tsx';
import { SelectionBox } from '../kit/fields.tsx';
import { FileIcon, FileName } from '../kit/file-name.tsx';
import { MoreMenu } from '../kit/menu.tsx';
import { copyLinks } from '../links/copy-links.ts';
import { dateText, sizeText, t } from '../texts/texts.ts';
import { fileCommands } from './file-commands.tsx';

export type Order = Required<Pick<Input<'files.list'>, 'sort' | 'dir'>>;

const COLUMNS: Order['sort'][] = ['name', 'size', 'type', 'created'];

interface Props {
  destination: Destination;
  files: StoredFile[];
  order: Order;
  onOrder: (order: Order) => void;
  selection: Selection;
  onSelection: (selection: Selection) => void;
  /** Files with this hash are marked. */
  wantedHash?: string | null;
}

export function FileTable({
  destination,
  files,
  order,
  onOrder,
  selection,
  onSelection,
  wantedHash,
}: Props): ReactNode {
  const Arrow = order.dir === 'asc' ? ArrowUp : ArrowDown;
  return (
    <Table
      className="file-table"
      aria-label={t('folderContents')}
      selectionMode="multiple"
      selectedKeys={selection}
      onSelectionChange={onSelection}
      sortDescriptor={{ column: order.sort, direction: order.dir === 'asc' ? 'ascending' : 'descending' }}
      onSortChange={({ column, direction }) =>
        onOrder({ sort: column as Order['sort'], dir: direction === 'ascending' ? 'asc' : 'desc' })
      }
    >
      <TableHeader>
        <Column className="column-tick">
          <SelectionBox />
          <span className="visually-hidden">{t('selectAll')}</span>
        </Column>
        {COLUMNS.map((column) => (
          <Column
            key={column}
            id={column}
            className={`column-${column}`}
            allowsSorting
            isRowHeader={column === 'name'}
          >
            {t(column)}
            {order.sort === column && <Arrow />}
          </Column>
        ))}
        <Column className="column-actions">
          <span className="visually-hidden">{t('actions')}</span>
        </Column>
      </TableHeader>
      <TableBody>
        {files.map((file) => (
          <Row key={file.id} id={file.id} textValue={file.name}>
            <Cell className="column-tick">
              <SelectionBox />
            </Cell>
            <Cell className="column-name">
              <div>
                <FileIcon name={file.name} />
                <FileName name={file.name} />
                {file.content.hash === wantedHash && (
                  <span className="badge badge-accent">{t('sameContent')}</span>
                )}
                {file.expiresAt && (
                  <span className="badge badge-retention">
                    {t('deletedOn', { date: dateText(file.expiresAt, { dateStyle: 'medium' }) })}
                  </span>
                )}
              </div>
            </Cell>
            <Cell className="column-size">{sizeText(file.content.size)}</Cell>
            <Cell className="column-type">{file.content.extension.toUpperCase() || file.content.mime}</Cell>
            <Cell className="column-created">{dateText(file.createdAt)}</Cell>
            <Cell className="column-actions">
              <IconButton
                icon={Link2}
                label={t('copyLink')}
                onPress={() => copyLinks([{ connectionId: destination.connectionId, file }])}
              />
              <MoreMenu label={t('moreActions')} commands={fileCommands(destination, [file])} />
            </Cell>
          </Row>
        ))}
      </TableBody>
    </Table>
  );
}
